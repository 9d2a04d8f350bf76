const FOR_READERS = /\/api\/v1\/(me|lists)\//;

/** A request that needs a reader is given one, unless the page has been given a token. */
async function withAReader(request) {
  if (FOR_READERS.test(request.url) && !request.headers.Authorization) {
    const { token } = await (await fetch("../readers/", { method: "POST" })).json();
    if (token) {
      useToken(token);
      request.headers.Authorization = `Bearer ${token}`;
    }
  }
  return request;
}

/** Takes up a token that an answer gives. Forgets a deleted reader's, which would spoil even public requests. */
function followTheReader(response) {
  const { pathname } = new URL(response.url, location.href);
  if (response.status === 201 && pathname.endsWith("/readers/")) useToken(response.body.token);
  if (response.status === 204 && pathname.endsWith("/me/")) explorer.authActions.logout(["token"]);
  return response;
}

function useToken(token) {
  explorer.preauthorizeApiKey("token", token);
}

const explorer = SwaggerUIBundle({
  url: "../schema/",
  dom_id: "#explorer",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  requestInterceptor: withAReader,
  responseInterceptor: followTheReader,
});
