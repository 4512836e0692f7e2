from policies.rules.drafting import draft_rules

__all__ = ["draft_rules"]
