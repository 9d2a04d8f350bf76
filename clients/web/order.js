/** Newest first. As in the API, what a blog brings within a day gets 5 of the first 20 places. */
export function inOrder(posts) {
  const newest = [...posts].sort((a, b) => Date.parse(b.listed_at) - Date.parse(a.listed_at) || b.id - a.id);
  const found = (post) => Date.parse(post.found_at ?? post.listed_at);
  const first = new Set();
  const crowding = new Set();
  for (const post of newest) {
    if (first.size === 20) break;
    const own = [...first].filter((it) => it.blog.id === post.blog.id && Math.abs(found(it) - found(post)) < 864e5);
    if (own.length >= 5) crowding.add(post.blog.id);
    if (!crowding.has(post.blog.id)) first.add(post);
  }
  for (const post of newest) if (first.size < 20) first.add(post);
  return [...newest.filter((post) => first.has(post)), ...newest.filter((post) => !first.has(post))];
}
