{{- $canary := .Values.canary }}
{{- if $canary.enabled }}
  {{- $settings := deepCopy .Values.settings }}
  {{- range $name, $value := $canary.settings }}
    {{- $_ := set $settings $name $value }}
  {{- end }}
  {{- include "jaunt.nodes" (dict "root" . "track" "canary" "name" (print (include "jaunt.name" .) "-canary")
    "tag" ($canary.tag | default .Values.image.tag) "settings" $settings "replicas" $canary.replicas) }}
{{- end }}
