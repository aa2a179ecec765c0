"""Letting the clients of Azure, AWS and Google Cloud start on replay, with no key and no search for one."""

import os
import re

from goldentool.core.values import Json

DUMMY_KEY = "goldentool-dummy-key"

_ALWAYS = ("AZURE_OPENAI_API_KEY", "ANTHROPIC_FOUNDRY_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
# Setting one of these changes how a client signs in, and some refuse it beside a key given in code.
_IF_SET = ("AZURE_OPENAI_AD_TOKEN", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")
_TOKEN_URL = re.compile(
    r"oauth2\.googleapis\.com/token|sts\.googleapis\.com/v1/token"
    r"|login\.microsoftonline\.com/[^/]+/oauth2(/v2\.0)?/token"
)


def dummy_logins() -> dict[str, str]:
    return dict.fromkeys([*_ALWAYS, *filter(os.environ.get, _IF_SET)], DUMMY_KEY) | {
        "AWS_EC2_METADATA_DISABLED": "true",
        "GOOGLE_APPLICATION_CREDENTIALS": os.path.join(os.path.dirname(__file__), "dummy_google_login.json"),
    }


def dummy_token(method: str, host: str, path: str) -> Json:
    """The reply to give on replay if this request asks a cloud for an access token, and else None.

    Some clients ask although their token is good, and with the dummy login they do not ask as was recorded.
    """
    if method == "POST" and _TOKEN_URL.fullmatch(host.removesuffix(":443") + path.partition("?")[0]):
        return {"access_token": DUMMY_KEY, "token_type": "Bearer", "expires_in": 86_400}
    return None
