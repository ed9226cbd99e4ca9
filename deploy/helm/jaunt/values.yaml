# Build the image from the Dockerfile, and push it to a registry of yours.
image:
  repository: jaunt
  # Required.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Any of Jaunt's settings, by its flag's name. base-url is required, and with an ingress so is trusted-proxies.
settings: {}
#  base-url: https://go.example.com
#  trusted-proxies: [private]

# Settings that are read from Secrets of yours. Several pods need database, warehouse and admin-key.
secrets: {}
#  database: {name: jaunt, key: database}

# Autoscaling ignores this.
replicas: 1

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  # Of resources.requests.cpu.
  cpuPercent: 70
  # One pod leaves in this time at most, since each takes its warm cache along.
  scaleDownSeconds: 300

# Pods of another image or with other settings. They get visitors in proportion to their number.
canary:
  enabled: false
  replicas: 1
  # By default image.tag.
  tag: ""
  settings: {}

# It applies only to several pods, since it could not protect a single one without blocking its machine's upkeep.
disruptionBudget:
  enabled: true
  maxUnavailable: 1

# The first start after an upgrade may migrate for long.
startSeconds: 3600
# How long a stopping pod goes on serving, while balancers learn that it leaves.
drainSeconds: 10
# The time after that for running requests and the storing of clicks.
stopSeconds: 290

# Each pod's volume holds its journal of clicks, and without database and warehouse all the data.
# Kubernetes does not let these change later.
storage:
  size: 10Gi
  # By default the cluster's.
  className: ""

# Jaunt's caches take a quarter of the memory limit, unless the setting memory says otherwise.
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {memory: 1Gi}

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  className: ""
  annotations: {}
  # Domains beside that of base-url.
  extraHosts: []
  # A Secret with a certificate for all of them.
  tlsSecret: ""

# Serves /-/metrics without a key on each pod's port 9464, named metrics.
metrics:
  enabled: false

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
# For files that settings name, such as geoip.
extraVolumes: []
extraVolumeMounts: []
