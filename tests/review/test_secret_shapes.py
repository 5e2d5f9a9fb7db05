import pytest

from store import StoreError
from store.base.private_spans import without_private
from store.base.secrets import redacted, screened, screened_throughout, secret_kind
from tests.support import draft, proposed, refusal

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Xk2Lm9Zt" + "4Rb8Nw3Vd6" + "Hs1Jp5Gc0F"
AWS = RANDOM + "/aB3+dE4fG"
SECRETS = [
    f"aws_secret_access_key = {AWS}",
    f'export AWS_SECRET_ACCESS_KEY="{AWS}"',
    f'{{\\"SecretAccessKey\\": \\"{AWS}\\"}}',
    f"aws configure set aws_secret_access_key {AWS}",
    f"**Secret access key:** `{AWS}`.",
    f"AWS_SESSION_TOKEN={RANDOM * 9}==",
    f"xapp-1-A0123456789-1234567890123-{RANDOM}",
    f"ya29.a0{RANDOM}",
    f"ya29.c.{RANDOM}",
    f"whsec_{RANDOM}",
    f"https://hooks.slack.com/services/T01234567/B01234567/{RANDOM}",
    f"Server=x;AccountKey={RANDOM * 3}==;",
    f"SG.{RANDOM[:22]}.{(RANDOM * 2)[:43]}",
    f"hvs.{RANDOM}",
    f"gsk_{RANDOM * 2}",
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
    f"Authorization: Bearer {RANDOM}",
    f"client_secret: '{RANDOM}'",
    f"apiKey = {RANDOM}",
]


@pytest.mark.parametrize("text", SECRETS)
def test_a_credential_is_refused_or_masked(text):
    with pytest.raises(StoreError, match="credential"):
        screened(f"Use {text} for now.")
    assert RANDOM[:20] not in redacted(text)
    assert secret_kind(redacted(text)) is None


@pytest.mark.parametrize(
    "text",
    [
        "Set aws_secret_access_key in the profile; tokens start with xapp-, ya29. or whsec_.",
        "aws_secret_access_key = ${AWS_SECRET_ACCESS_KEY}",
        "aws_secret_access_key = " + "x" * 40,
        "aws_secret_access_key = YOUR_SECRET_ACCESS_KEY_GOES_HERE",
        "whsec_" + "X" * 32,
        "xapp-1-your-app-level-token and xapp-status-applet-for-cinnamon",
        "ya29.your_access_token_goes_here",
        "token = getOAuth2AccessTokenV2(user)",
        "secret = settings.STRIPE_WEBHOOK_SIGNING_SECRET",
        "secret: prod/eu-west-1/db/v2/k8s-01",
        "password: minimumPasswordLengthPolicy",
        "token: 0x" + "a1B2" * 10,
        f"next_page_token={RANDOM}",
        "The bearer authentication-scheme-of-this-service is fine.",
        "List<PrivateKey>, Map<Private, Key>, Vec<Private> and <PrivateRoute>x</PrivateRoute>",
        "ssh -i <private key path> <private ip>, if n < private && m > 0; <private_ip>10.0.0.1</private_ip>",
    ],
)
def test_prose_placeholders_and_code_pass_unchanged(text):
    assert screened(text) == redacted(text) == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <private note>x</private> b", "a  b"),
        ("a <private note>x", "a"),
        ("a < private>x", "a"),
        ("a <\nprivate >x< / private > b", "a  b"),
        ("a <private do not store>x</private do not store> b", "a  b"),
        ("a <private_note>x</private_note> b", "a  b"),
        ("a <private why = 'x'>y", "a"),
        ("a<Private>x</Private> b", "a b"),
        ("Use <private key>. <private>x</private> b", "Use <private key>.  b"),
        ("a <private>the <private key> is x</private> b", "a  b"),
        ("a <private>x <private too>y</private> z</private> b", "a  b"),
    ],
)
def test_private_tags_as_people_write_them(text, left):
    assert without_private(text) == left


def test_metadata_is_screened_in_keys_values_and_both_together(store):
    for extra in ({SECRETS[0]: 1}, {"a": [{"b": f"whsec_{RANDOM}"}]}):
        assert refusal(store, draft, store, "Text.", extra=extra).code == "secret_detected"
    assert draft(store, "Text.", extra={"a< private>x": ["b<private note>y</private>"]}).extra == {"a": ["b"]}
    for extra in ({"aws_secret_access_key": AWS}, {"env": {"API_KEY": [RANDOM]}}):
        with pytest.raises(StoreError, match="credential"):
            screened_throughout(extra)
    assert screened_throughout({"run": RANDOM, "token": 7}) == {"run": RANDOM, "token": 7}


def test_a_tag_split_over_two_fields_hides_nothing_from_the_reviewer(store, model):
    model.reviews(store)
    proposed(store, "Text.", tags=["<private a=", "b>", "served to agents"])
    assert "served to agents" in model.last_message
