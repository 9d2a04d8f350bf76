const FOR_READERS = /\/api\/v1\/(me|lists)\//;

/** A request that needs a reader is given one, unless a token has been entered under Authorize. */
async function withAReader(request) {
  if (FOR_READERS.test(request.url) && !request.headers.Authorization) {
    const { token } = await (await fetch("../readers/", { method: "POST" })).json();
    if (token) {
      explorer.preauthorizeApiKey("token", token);
      request.headers.Authorization = `Bearer ${token}`;
    }
  }
  return request;
}

/** Forgets the token of a reader that has been deleted, which would spoil every later request, public ones too. */
function withoutADeletedReader(response) {
  if (response.status === 204 && response.url.endsWith("/me/")) explorer.authActions.logout(["token"]);
  return response;
}

const explorer = SwaggerUIBundle({
  url: "../schema/",
  dom_id: "#explorer",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  requestInterceptor: withAReader,
  responseInterceptor: withoutADeletedReader,
});
