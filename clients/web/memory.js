// Keeps a visitor's choices in their browser. One that allows no storage forgets them, and the site works on.

export function recall(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

/** An empty value forgets the choice. */
export function remember(name, value) {
  try {
    if (value) localStorage.setItem(name, value);
    else localStorage.removeItem(name);
  } catch {
    // The choice lasts as long as the page.
  }
}
