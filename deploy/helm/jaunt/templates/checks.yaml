{{- /* Refuses values that would lose data or show a secret. It renders nothing. */}}
{{- $v := .Values }}
{{- if not $v.image.tag }}
  {{- fail "image.tag is required: build the image from the Dockerfile, and push it to a registry of yours" }}
{{- end }}
{{- if not (get $v.settings "base-url") }}
  {{- fail "settings.base-url is required: it is the address that short links begin with" }}
{{- end }}
{{- if and $v.ingress.enabled (not (get $v.settings "trusted-proxies")) }}
  {{- fail "an ingress needs settings.trusted-proxies, such as private, or every visitor would have its address" }}
{{- end }}

{{- $secret := list "admin-key" "database" "database-replicas" "warehouse" "nats" "redis" "region-nats" "region-key" "smtp" "oidc-client-secret" "trace-headers" "backup-to" "click-storage" }}
{{- $fixed := dict
  "data" "the volume is there" "listen" "the probes ask that port" "drain-time" "set drainSeconds" "metrics-listen" "set metrics.enabled"
  "role" "one Service sends every path to every pod" "https-listen" "end TLS at the ingress" "demo" "it keeps no data" }}
{{- range $name := concat (keys $v.settings) (keys $v.canary.settings) }}
  {{- if or (has $name $secret) (regexMatch "-(secret|secret-key|password)$" $name) }}
    {{- fail (printf "the setting %s can hold a secret, so name a Secret for it in secrets.%s" $name $name) }}
  {{- else if hasKey $v.secrets $name }}
    {{- fail (printf "%s is in both settings and secrets" $name) }}
  {{- end }}
{{- end }}
{{- range $name := concat (keys $v.settings) (keys $v.canary.settings) (keys $v.secrets) }}
  {{- with get $fixed $name }}
    {{- fail (printf "the chart does not let %s be set: %s" $name .) }}
  {{- end }}
{{- end }}

{{- if or (gt (int $v.replicas) 1) $v.autoscaling.enabled $v.canary.enabled }}
  {{- $reasons := dict
    "database" "each would keep its own links in SQLite, and give the same codes to other destinations"
    "warehouse" "each would keep its own clicks in DuckDB, and scaling down would hide them"
    "admin-key" "only the first to start would know the administrator's key" }}
  {{- range $name := list "database" "warehouse" "admin-key" }}
    {{- if not (hasKey $v.secrets $name) }}
      {{- fail (printf "several pods (replicas, autoscaling or a canary) need secrets.%s, or %s" $name (get $reasons $name)) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if $v.autoscaling.enabled }}
  {{- if gt (int $v.autoscaling.minReplicas) (int $v.autoscaling.maxReplicas) }}
    {{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas" }}
  {{- else if not (dig "requests" "cpu" "" ($v.resources | default dict)) }}
    {{- fail "autoscaling needs resources.requests.cpu, of which cpuPercent is a share" }}
  {{- end }}
{{- end }}
