"""The one way to reach an address that a user or a model supplied.

Addresses that an administrator configures for models, sign-in and storage use clients of their own.
"""
