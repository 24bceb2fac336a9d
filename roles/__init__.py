"""One Markdown file per role: front matter, then its brief."""
