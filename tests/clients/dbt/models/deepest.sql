{{ config(materialized='view') }}
SELECT max(depth) AS depth FROM {{ ref('readings') }}
