{{- with .Values.ingress }}
{{- if .enabled }}
{{- $base := urlParse (get $.Values.settings "base-url") }}
{{- $hosts := prepend .extraHosts $base.hostname | uniq }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "jaunt.name" $ }}
  labels:
    {{- include "jaunt.labels" $ | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .tlsSecret }}
  tls:
    - {secretName: {{ quote . }}, hosts: {{ toJson $hosts }}}
  {{- end }}
  rules:
    {{- range $hosts }}
    - host: {{ quote . }}
      http:
        paths:
          - path: {{ eq . $base.hostname | ternary $base.path "" | default "/" | quote }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "jaunt.name" $ }}
                port: {name: http}
    {{- end }}
{{- end }}
{{- end }}
