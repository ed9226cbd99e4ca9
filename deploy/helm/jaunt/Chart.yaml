apiVersion: v2
name: jaunt
description: A self-hosted link shortener with click statistics
type: application
version: 0.1.0
# For the retention policy of a StatefulSet's volumes.
kubeVersion: ">=1.27.0-0"
