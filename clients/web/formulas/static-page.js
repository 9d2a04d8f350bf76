// Draws the formulas on a page that `blogwire publish` wrote. Each post has its own macros and its own numbering.
import { showFormulas } from "../formulas.js";

for (const part of document.querySelectorAll("article, .contents li")) showFormulas(part);
