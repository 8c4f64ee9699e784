{{ config(materialized='table') }}
SELECT site, sum(depth) AS depth FROM {{ ref('readings') }} GROUP BY site
