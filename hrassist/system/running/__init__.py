"""What `serve` and `worker` are made of: the database, the broker, the web server and the background threads."""
