name: readings
version: "1.0"
profile: varve
flags:
  send_anonymous_usage_stats: false
