"""The language-model client. It knows providers and their replies, and nothing about HR."""
