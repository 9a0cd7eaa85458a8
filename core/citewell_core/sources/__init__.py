"""Knowledge sources: adding, editing, restricting, reading and searching them."""
