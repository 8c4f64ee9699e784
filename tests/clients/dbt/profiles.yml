varve:
  target: test
  outputs:
    test:
      type: trino
      method: none
      user: admin
      host: 127.0.0.1
      port: "{{ env_var('VARVE_PORT') | as_number }}"
      database: iceberg
      schema: built
      threads: 2
