"""What people and other programs read: subtitles, reports, logs and summaries."""
