"""Slack, through Bolt. Only `platform` can be imported without the extra `slack`."""
