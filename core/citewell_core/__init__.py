"""Settings, records, permissions and one service per feature, each taking the acting user."""
