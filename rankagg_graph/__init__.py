"""Critical nodes of infrastructure networks, and communities of ranked lists."""
