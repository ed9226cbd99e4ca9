{{/* A StatefulSet's name may have 52 characters, and the canary's adds seven. */}}
{{- define "jaunt.name" -}}
{{- contains "jaunt" .Release.Name | ternary .Release.Name (print .Release.Name "-jaunt") | trunc 45 | trimSuffix "-" -}}
{{- end }}

{{- define "jaunt.selector" -}}
app.kubernetes.io/name: jaunt
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "jaunt.labels" -}}
{{ include "jaunt.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{- define "jaunt.variable" -}}
JAUNT_{{ . | upper | replace "-" "_" }}
{{- end }}

{{/* Helm reads every number as a float, and would print a million as 1e+06. */}}
{{- define "jaunt.value" -}}
{{- if kindIs "slice" . }}{{ join "," . }}{{ else if kindIs "string" . }}{{ . }}{{ else }}{{ toJson . }}{{ end -}}
{{- end }}
