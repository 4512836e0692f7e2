"""Reading text: words, sentences, numbers, negation, dates and language. Uses no Django."""
