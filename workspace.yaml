load_from:
  - python_module:
      module_name: citewell_pipelines.definitions
      attribute: defs
      location_name: citewell
