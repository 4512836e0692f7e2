"""The assistant: conversations, the loop that answers them, and HR's oversight of it."""
