"""The tool loop, dispatcher, tools and memory, independent of any transport."""
