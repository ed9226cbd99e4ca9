package packages

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// object has those fields of Kubernetes's objects that the tests read.
type object struct {
	Kind     string
	Metadata struct{ Name string }
	Spec     struct {
		Replicas       *int
		ScaleTargetRef struct{ Kind, Name string } `yaml:"scaleTargetRef"`
		// Selector holds labels in a Service, and matchLabels elsewhere.
		Selector  yaml.Node
		Retention map[string]string `yaml:"persistentVolumeClaimRetentionPolicy"`
		Claims    []object          `yaml:"volumeClaimTemplates"`
		Rules     []struct{ Host string }
		Template  struct {
			Metadata struct{ Labels map[string]string }
			Spec     pod
		}
	}
}

type pod struct {
	GraceSeconds int `yaml:"terminationGracePeriodSeconds"`
	Security     struct {
		User  int `yaml:"runAsUser"`
		Group int `yaml:"fsGroup"`
	} `yaml:"securityContext"`
	Containers []container
}

type container struct {
	Image string
	Args  []string
	Env   []struct {
		Name, Value string
		From        struct {
			Secret struct{ Name, Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Startup   probe `yaml:"startupProbe"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

// selects reports whether the object's selector matches the pods of a StatefulSet.
func (o object) selects(t *testing.T, set object) bool {
	t.Helper()
	var selector struct {
		Labels map[string]string `yaml:"matchLabels"`
	}
	if o.Kind == "Service" {
		check(t, o.Spec.Selector.Decode(&selector.Labels))
	} else {
		check(t, o.Spec.Selector.Decode(&selector))
	}
	for name, value := range selector.Labels {
		if set.Spec.Template.Metadata.Labels[name] != value {
			return false
		}
	}
	return len(selector.Labels) > 0
}

// helm prepares a command on the chart, with a file for each text of values.
func helm(t *testing.T, action string, values ...string) *exec.Cmd {
	t.Helper()
	folder := t.TempDir()
	line := append([]string{program(t, "helm", "conda-forge's kubernetes-helm")}, strings.Fields(action)...)
	line = append(line, source(t, "deploy/helm/jaunt"))
	for i, text := range values {
		file := filepath.Join(folder, string(rune('a'+i)))
		check(t, os.WriteFile(file, []byte(text), 0o600))
		line = append(line, "--values", file)
	}
	return command([]string{"HOME=" + folder, "KUBECONFIG=" + filepath.Join(folder, "none")}, line...)
}

// render returns the objects of the release "links", by kind and name.
func render(t *testing.T, values ...string) map[string]object {
	t.Helper()
	objects := map[string]object{}
	for decoder := yaml.NewDecoder(strings.NewReader(output(t, helm(t, "template links", values...)))); ; {
		var next object
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return objects
		}
		check(t, err)
		objects[next.Kind+"/"+next.Metadata.Name] = next
	}
}
