// The site's name and words are loaded before its other modules, which can therefore use them from their first line.
// No imported module awaits them itself, because Safari mishandles such a module when several others import it.
import { loadCatalogue } from "./catalogue.js";
import { loadSite } from "./site.js";

await loadCatalogue(loadSite());
await import("./app.js");
