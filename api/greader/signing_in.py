"""Serves the requests by which an app signs in."""

from django.http import HttpRequest, HttpResponse

from aggregator.core.errors import Unidentified
from aggregator.people.readers import app_passwords
from api.greader.base import READS, Call, endpoint, json_response, open_view, sign_in_refused, text_response
from api.greader.parameters import read_parameters

UNCHECKED_FORM_TOKEN = "Z" * 57  # Google's had this length. `endpoint` says why it is never checked.


def _client_login(request: HttpRequest) -> HttpResponse:
    parameters = read_parameters(request)
    try:
        token = app_passwords.sign_in(parameters.get("Email", ""), parameters.get("Passwd", ""))
    except Unidentified:
        return sign_in_refused("Error=BadAuthentication\n")
    return text_response(f"SID={token}\nLSID={token}\nAuth={token}\n")


client_login = open_view(_client_login, *READS)


@endpoint(*READS)
def form_token(call: Call) -> HttpResponse:
    return text_response(UNCHECKED_FORM_TOKEN)


@endpoint(*READS)
def user_info(call: Call) -> HttpResponse:
    reader_id = str(call.reader.pk)
    username = app_passwords.username_of(call.reader)
    return json_response({"userId": reader_id, "userName": username, "userProfileId": reader_id, "userEmail": ""})
