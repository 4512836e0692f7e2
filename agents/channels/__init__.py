"""Where employees reach the assistant: the chat pages and the API."""
