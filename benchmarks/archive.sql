-- A synthetic archive of :posts posts: 1,000 a day from 10,000 blogs, of which a few write much.
-- One post in ten has clicks.

SELECT setseed(0.5);
SET session_replication_role = replica;  -- skips the foreign keys' triggers

INSERT INTO aggregator_group (id, name, key) VALUES (1, 'Hills', 'hills');
INSERT INTO aggregator_blog_groups (blog_id, group_id) SELECT n, 1 FROM generate_series(100, 10000, 100) n;

INSERT INTO aggregator_post (
    id, blog_id, state, visible, listed_at, published_at, updated_at, delay, clicks, visits, heat, guid_key,
    link_key, title_key, language, guid, url, title, author, excerpt, tags, categories, image_url, image_is_dead, content_html)
SELECT n, blog, 'public', true, at, at, at, 600, clicks, clicks,
    log(2, greatest(clicks, 1)) + extract(epoch FROM at) / 43200,
    n, n, n, CASE WHEN n % 200 = 7 THEN 'dv' WHEN n % 7 = 0 THEN 'ta' WHEN n % 3 = 0 THEN 'si' ELSE 'en' END,
    n, 'https://blog.example/' || n, 'Post w' || floor(50000 * random() ^ 4) || ' w' || floor(50000 * random() ^ 4) || ' of w' || floor(50000 * random() ^ 4),
    'Author ' || blog, repeat('An excerpt. ', 20), jsonb_build_array('tag ' || tag),
    CASE WHEN n % 11 = 0 THEN '["travel"]' WHEN n % 499 = 0 THEN '["poetry"]' ELSE '[]' END::jsonb,
    '', false, repeat(md5(n::text), 20)
FROM (
    SELECT n, 1 + floor(10000 * random() ^ 2) AS blog, floor(200000 * random() ^ 7) AS tag,
        now() - (:posts - n) * interval '86.4 s' AS at,
        CASE WHEN random() < 0.1 THEN floor(1 / (random() + 0.002))::int + 1 ELSE 0 END AS clicks
    FROM generate_series(1, :posts) n
) drawn;

UPDATE aggregator_post SET title = 'A topic' WHERE id > :posts - 10;

INSERT INTO aggregator_label (post_id, key, listed_at)
SELECT id, 'tag:' || (tags ->> 0), listed_at FROM aggregator_post
UNION ALL SELECT id, 'category:' || (categories ->> 0), listed_at FROM aggregator_post WHERE categories <> '[]'
UNION ALL SELECT id, 'author:' || lower(author), listed_at FROM aggregator_post;

-- Words from 50,000, and some of known frequency to search for. The newest 10,000 posts, which searches read one by one
-- and learning reads too, have 1,000 words each, and the others 60.
DROP INDEX search_words;
INSERT INTO aggregator_searchtext (post_id, words)
SELECT id, ' ' || lower(title) || ' | | | '
    || (SELECT string_agg('w' || floor(50000 * random() ^ 4), ' ')
        FROM generate_series(1, CASE WHEN id > :posts - 10000 THEN 1000 ELSE 60 END))
    || CASE WHEN id % 3 = 0 THEN ' common' ELSE '' END || CASE WHEN id % 9 = 0 THEN ' phrase' ELSE '' END
    || CASE WHEN id % 40 = 0 THEN ' frequent' ELSE '' END || CASE WHEN id % 170 = 0 THEN ' awkward' ELSE '' END
    || CASE WHEN id % 500 = 0 THEN ' middling' ELSE '' END || CASE WHEN id % 20000 = 0 THEN ' rare' ELSE '' END
    || ' | ¤en' || replace(' ' || lower(title), ' ', ' §') || CASE WHEN id % 500 = 0 THEN ' ·middl |' ELSE ' |' END
FROM aggregator_post ORDER BY id;
UPDATE aggregator_post SET content_html = '<p>' || split_part(words, '|', 4) || '</p>'
FROM aggregator_searchtext WHERE post_id = id AND (id > :posts - 10000 OR id % 20000 = 0);
SET maintenance_work_mem = '1GB';
CREATE INDEX search_words ON aggregator_searchtext USING gin (array_to_tsvector(string_to_array(trim(words), ' ')));

UPDATE aggregator_blog b SET post_count = n, clicks = clicked, visits = clicked
FROM (SELECT blog_id, count(*) AS n, sum(clicks) AS clicked FROM aggregator_post GROUP BY 1) counted WHERE blog_id = b.id;

-- Each post is a page and links to two others elsewhere, and one in twenty answers a post of the day before.
INSERT INTO aggregator_link (post_id, key, is_own)
SELECT n, n, true FROM generate_series(1, :posts) n
UNION ALL SELECT n, -2 * n - k, false FROM generate_series(1, :posts) n, generate_series(0, 1) k
UNION ALL SELECT n, n / 100 * 100 - 999, false FROM generate_series(1020, :posts, 20) n;
UPDATE aggregator_post SET mentions = 5 WHERE id % 100 = 1 AND id < :posts - 1100;
