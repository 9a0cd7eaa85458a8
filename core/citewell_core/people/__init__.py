"""Users, departments, roles and signing in."""
