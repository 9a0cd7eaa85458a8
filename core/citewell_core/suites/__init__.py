"""Test suites: questions with known answers, and the runs that ask them."""
