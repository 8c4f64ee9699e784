{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }}
SELECT id, depth FROM {{ ref('readings') }}
{% if is_incremental() %} WHERE id > 1 {% endif %}
