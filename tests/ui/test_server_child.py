"""The server tells the app its state as typed data, not as a sentence."""

import queue

from fava_tui.ui.server_child import ServerChild


def test_a_failed_server_sends_its_error_code_whatever_its_message_says(tmp_path):
    states = queue.Queue()
    child = ServerChild(tmp_path / "not in use", 0, states.put)
    child.start()
    try:
        starting, failed = states.get(timeout=90), states.get(timeout=90)
    finally:
        child.stop()
    assert not any(starting)
    assert "not in use" in failed.failure
    assert failed.error_code not in (None, "port_in_use")
