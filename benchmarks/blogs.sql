-- Copies of the first blog, until there are :blogs.
SELECT setseed(0.5);
SET session_replication_role = replica;  -- skips the foreign keys' triggers
INSERT INTO aggregator_blog
SELECT (jsonb_populate_record(b, jsonb_build_object(
    'id', n, 'post_count', 0, 'clicks', 0, 'visits', 0, 'last_post_at', now() - random() * interval '9 days',
    'name', 'Blog ' || n, 'sort_name', 'blog ' || n, 'words', ' blog ' || n || ' '
))).* FROM aggregator_blog b, generate_series((SELECT max(id) + 1 FROM aggregator_blog), :blogs) n WHERE b.id = 1;
INSERT INTO aggregator_queueentry
SELECT (jsonb_populate_record(q, jsonb_build_object('blog_id', n, 'activity_score', random(), 'due_at', NULL))).*
FROM aggregator_queueentry q, generate_series((SELECT max(blog_id) + 1 FROM aggregator_queueentry), :blogs) n WHERE blog_id = 1;
INSERT INTO aggregator_pollhealth
SELECT (jsonb_populate_record(h, jsonb_build_object('blog_id', n))).*
FROM aggregator_pollhealth h, generate_series((SELECT max(blog_id) + 1 FROM aggregator_pollhealth), :blogs) n WHERE blog_id = 1;
INSERT INTO aggregator_feedmemory
SELECT (jsonb_populate_record(m, jsonb_build_object('blog_id', n))).*
FROM aggregator_feedmemory m, generate_series((SELECT max(blog_id) + 1 FROM aggregator_feedmemory), :blogs) n WHERE blog_id = 1;
