"""How a project's agents are used, and how well they answer."""
