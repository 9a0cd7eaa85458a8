"""From a stored original to a searchable source: the queue, the stages and the switch."""
