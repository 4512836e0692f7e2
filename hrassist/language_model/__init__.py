"""The language model that an administrator connects, and what each server was found to support."""
