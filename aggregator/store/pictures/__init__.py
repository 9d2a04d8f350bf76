"""Makes and keeps the thumbnails of posts and the icons of blogs."""
