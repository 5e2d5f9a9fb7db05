"""Keeping credentials and `<private>` spans out of the store, whose history forgets nothing."""

import re
from typing import Any

from store.base.private_spans import without_private
from store.errors import InvalidInputError

# A word boundary, or an escape such as `\n` or `%3D` in pasted JSON or an address.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_END = r"(?![A-Za-z0-9])"
_SHAPES = {
    "pem_private_key": r"-----BEGIN (?:[A-Z0-9]+ )?PRIVATE KEY(?: BLOCK)?-----",
    "aws_access_key_id": rf"(?:AKIA|ASIA)[A-Z0-9]{{16}}{_END}",
    "github_pat": r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{59}",
    "anthropic_api_key": r"sk-ant-[a-z]+\d\d-[\w-]{24,}",
    "openrouter_api_key": r"sk-or-v1-[A-Za-z0-9]{32,}",
    "openai_api_key": r"sk-(?:[A-Za-z0-9]{32,}|(?:proj|svcacct|admin)-[\w-]{32,})",
    "stripe_live_key": r"[sr]k_live_[A-Za-z0-9]{24,}",
    "slack_token": r"xox[baprs]-[A-Za-z0-9-]{10,}",
    "google_api_key": r"AIza[\w-]{35}",
    "google_oauth_secret": r"GOCSPX-[\w-]{28}",
    "gitlab_token": r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}",
    "npm_token": rf"npm_[A-Za-z0-9]{{36}}{_END}",
    "pypi_token": r"pypi-AgE[\w-]{50,}",
    "hugging_face_token": rf"hf_[A-Za-z]{{34}}{_END}",
    "fava_tui_token": r"fava_[\w-]{43}(?![\w-])",
}
# A prefix, and what follows it. Documentation often shows these prefixes with a filler, which is let through.
_PREFIXED = {
    "slack_app_token": (r"(?:xapp|xoxe|xoxe\.xox[bp]|xox[cd])-", r"(?=[A-Za-z]*\d)[A-Za-z0-9%-]{16,}"),
    "slack_webhook": (r"hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/", r"[A-Za-z0-9]{20,}"),
    "discord_webhook": (r"discord(?:app)?\.com/api/webhooks/\d{17,20}/", r"[\w-]{60,}"),
    "telegram_bot_token": (r"(?:bot)?\d{8,10}:AA", r"[\w-]{33}"),
    "google_access_token": (r"ya29\.(?:[a-z]\.)?", r"[\w-]{20,}"),
    "google_refresh_token": (r"1//0", r"[\w-]{40,}"),
    "webhook_signing_secret": (r"whsec_", r"[A-Za-z0-9+/]{24,}"),
    "stripe_test_key": (r"[sr]k_test_", r"[A-Za-z0-9]{24,}"),
    "azure_key": (r"(?:AccountKey|SharedAccessKey)=", r"[A-Za-z0-9+/]{40,}"),
    "sendgrid_api_key": (r"SG\.", r"[\w-]{22}\.[\w-]{43}"),
    "digitalocean_token": (r"do[opr]_v1_", r"[a-f0-9]{64}"),
    "shopify_token": (r"shp(?:at|ca|pa|ss)_", r"[a-fA-F0-9]{32}"),
    "vault_token": (r"hv[sbr]\.", r"(?=[A-Za-z_-]{0,200}\d)[\w-]{24,}"),
    "databricks_token": (r"dapi", r"[a-f0-9]{32}"),
    "doppler_token": (r"dp\.(?:pt|sa|ct|st(?:\.[\w-]{2,35})?)\.", r"[A-Za-z0-9]{40,}"),
    "docker_token": (r"dckr_[po]at_", r"[\w-]{27,}"),
    "tailscale_key": (r"tskey-[a-z]{3,10}-", r"[A-Za-z0-9]{8,20}-[A-Za-z0-9]{20,}"),
    "supabase_key": (r"(?:sbp|sb_secret)_", r"(?=[A-Za-z_-]{0,200}\d)[\w-]{31,}"),
    "linear_api_key": (r"lin_api_", r"[A-Za-z0-9]{40}"),
    "notion_token": (r"ntn_", r"[A-Za-z0-9]{40,}"),
    "atlassian_token": (r"ATATT3", r"[\w=-]{100,}"),
    "sentry_token": (r"sntry[su]_", r"[\w+/=]{60,}"),
    "grafana_token": (r"gl(?:sa|c)_", r"[A-Za-z0-9+/]{32,}"),
    "rubygems_key": (r"rubygems_", r"[a-f0-9]{48}"),
    "groq_api_key": (r"gsk_", r"[A-Za-z0-9]{48,}"),
    "xai_api_key": (r"xai-", r"[A-Za-z0-9]{60,}"),
    "perplexity_api_key": (r"pplx-", r"[A-Za-z0-9]{48}"),
    "replicate_token": (r"r8_", r"[A-Za-z0-9]{37}"),
    "age_secret_key": (r"AGE-SECRET-KEY-1", r"[A-Z0-9]{58}"),
    "json_web_token": (r"(?<![_-])eyJ", r"[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}"),
}
_FILLER = r"(?![\w-]{0,20}?(?i:x{8}|your[_-]))"
_SHAPES |= {kind: prefix + _FILLER + rest for kind, (prefix, rest) in _PREFIXED.items()}
_TOKEN = re.compile(
    "|".join(f"(?:{shape})(?P<{kind}>)" for kind, shape in _SHAPES.items()).join((_START + "(?:", ")")),
    re.ASCII,
)
# Credentials without a shape of their own are known by the name that they are given.
_NAMED = re.compile(
    r"""(?:
        (?: (?P<aws> secret[\ _-]?access[\ _-]?key | aws[\ _-]?secret[\ _-]?key )
          | (?:api|access|secret|private|signing|encryption|master)[\ _-]?key | secret | passw(?:or)?d
          | (?<!page.)(?<!page)(?<!next.)(?<!next)(?<!continuation.)(?<!idempotency.)token
        ) [\\"'`*]{0,3} (?: [\ \t]{0,40} (?:=>|:=|[:=]) | (?(aws)|(?!)) ) [*\s]{0,40}+ [\\"'`]{0,2}
      | (?: bearer | authorization:\ (?:basic|token) ) [ ]
    ) (?P<value> [\w+/~-]{20,}+ =*+ ) (?![(\[]|\.\w)""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
# Most texts have no word that is long enough to be such a value, which is quicker to see.
_LONG_WORD = re.compile(r"(?<![\w+/~-])[\w+/~-]{20}", re.ASCII)
_AWS_SECRET = re.compile(r"(?![xX]{8})[A-Za-z0-9+/]{40}")
_HEXADECIMAL = re.compile(r"(?=.*[1-9])(?=.*[a-f])[0-9a-f-]{32,}", re.IGNORECASE)
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
# Random text changes between capitals, small letters and digits about every two characters. Names do not.
_LONGEST_MEAN_RUN = 2.7
_URL_PASSWORD = re.compile(r"://[^\s:/@\[]{0,200}:((?!\d{1,5}[/?#])[^\s@]{1,200})@")
# What documentation puts where a password would go.
_PLACEHOLDER = re.compile(
    r"\$\{.*\}|\$(?-i:[A-Z_][A-Z0-9_]*)|<.*>|\{.*\}|%\w+%|\[.*\]|[*.…]+|x{3,}|pass(word)?|pwd|secret",
    re.IGNORECASE,
)


def screened(text: str) -> str:
    """Return the text without its private spans. Raise if what is left holds a credential."""
    text = without_private(text)
    refuse_secrets(text)
    return text


def screened_throughout(value: Any, name: str = "") -> Any:
    """Apply `screened` to each key and text in JSON data. A text is also checked together with its key."""
    if isinstance(value, dict):
        keys = map(screened, value)
        return {key: screened_throughout(item, key) for key, item in zip(keys, value.values(), strict=True)}
    if isinstance(value, list):
        return [screened_throughout(item, name) for item in value]
    if isinstance(value, str):
        value = screened(value)
        refuse_secrets(f"{name[-40:]}: {value[:200]}")
    return value


class SecretError(InvalidInputError):
    code = "secret_detected"

    def __init__(self, kind: str) -> None:
        message = f"That holds what looks like a credential ({kind}), so nothing was stored or sent."
        super().__init__(
            message, "Remove it, or put it inside <private>...</private>. If it is real, rotate it."
        )
        self.kind = kind


def refuse_secrets(text: str) -> None:
    if kind := secret_kind(text):
        raise SecretError(kind)


def secret_kind(text: str) -> str | None:
    if found := _TOKEN.search(text):
        return found.lastgroup
    named = _NAMED.finditer(text) if _LONG_WORD.search(text) else ()
    if kind := next(filter(None, map(_named_kind, named)), None):
        return kind
    passwords = _URL_PASSWORD.findall(text) if "://" in text else ()
    return "password_in_url" if not all(map(_PLACEHOLDER.fullmatch, passwords)) else None


def redacted(text: str) -> str:
    """Mask the credentials in text that has to be kept or shown, such as an error or a model's reasoning."""
    text = _TOKEN.sub(lambda found: f"[{found.lastgroup}]", without_private(text))
    text = _NAMED.sub(_without_value, text)
    return _URL_PASSWORD.sub("://[password_in_url]@", text)


def _named_kind(found: re.Match[str]) -> str | None:
    value = found["value"]
    if found["aws"] and _AWS_SECRET.fullmatch(value):
        return "aws_secret_access_key"
    runs = _RUN.findall(value)
    is_mixed = not (value.islower() or value.isupper()) or value.isalnum()
    is_random = is_mixed and len(runs) > 4 and sum(map(len, runs)) < _LONGEST_MEAN_RUN * len(runs)
    return "named_secret" if _HEXADECIMAL.fullmatch(value) or (is_random and value[:2] != "0x") else None


def _without_value(found: re.Match[str]) -> str:
    kind = _named_kind(found)
    return found[0].replace(found["value"], f"[{kind}]") if kind else found[0]
