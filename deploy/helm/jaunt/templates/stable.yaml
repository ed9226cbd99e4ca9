{{- $nodes := dict "root" . "track" "stable" "name" (include "jaunt.name" .) "tag" .Values.image.tag "settings" .Values.settings }}
{{- if not .Values.autoscaling.enabled }}
  {{- $_ := set $nodes "replicas" .Values.replicas }}
{{- end }}
{{- include "jaunt.nodes" $nodes }}
