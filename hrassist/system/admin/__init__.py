"""What every admin page shares: the site, the base class, filters and uploads."""
