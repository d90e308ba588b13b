import { takeTokenFromLink, token } from "./token.js";

takeTokenFromLink();
const docs = SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  tryItOutEnabled: true,
  onComplete: () => token() && docs.preauthorizeApiKey("Token", token()),
});
