package packages

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

const (
	leastValues  = `{image: {tag: 1.2.3}, settings: {base-url: "https://go.example.com"}}`
	canaryValues = `canary: {enabled: true, tag: 1.3.0, settings: {log-level: debug}}`
	stable       = "StatefulSet/links-jaunt"
)

// The Secret "jaunt" of the manual's example.
var secretValues = map[string]string{
	"database": "postgres://jaunt:secret@db/jaunt", "warehouse": "clickhouse://jaunt:secret@clicks:9000/jaunt",
	"nats": "nats://bus", "admin-key": "a-key-of-twenty-characters",
}

func clusterValues(t *testing.T) string {
	t.Helper()
	return regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(read(t, source(t, "docs/install.md")))[1]
}

// podSettings checks what must hold for every StatefulSet, and returns what Jaunt makes of its container.
func podSettings(t *testing.T, set object) config.Settings {
	t.Helper()
	image, pod := readImage(t), set.Spec.Template.Spec
	if len(pod.Containers) != 1 || len(set.Spec.Claims) != 1 || !set.selects(t, set) {
		t.Fatalf("%q needs one container, one volume, and a selector of its own pods", set.Metadata.Name)
	}
	jaunt, variables := pod.Containers[0], image.variables
	for _, variable := range jaunt.Env {
		if secret := variable.From.Secret; secret.Name == "jaunt" {
			variable.Value = secretValues[secret.Key]
		}
		variables = append(variables, variable.Name+"="+variable.Value)
	}
	settings := loadSettings(t, jaunt.Args, variables)

	if mount := jaunt.Mounts[0]; mount.Name != set.Spec.Claims[0].Metadata.Name || !strings.HasPrefix(settings.Data, mount.Path+"/") {
		t.Errorf("the data folder %s is not in the lasting volume %+v", settings.Data, mount)
	}
	if kept := set.Spec.Retention; kept["whenScaled"] != "Retain" || kept["whenDeleted"] != "Retain" {
		t.Errorf("the volumes' policy is %v", kept)
	}
	if grace := time.Duration(pod.GraceSeconds) * time.Second; settings.DrainTime == 0 || grace < settings.DrainTime+2*settings.ShutdownTimeout {
		t.Errorf("it drains for %v, and is killed after %v", settings.DrainTime, grace)
	}
	if user := fmt.Sprintf("%d:%d", pod.Security.User, pod.Security.Group); user != image.user {
		t.Errorf("it runs as %s, and the image as %s", user, image.user)
	}
	for _, p := range []probe{jaunt.Startup, jaunt.Liveness, jaunt.Readiness} {
		if port := jaunt.Ports[0]; p.Get.Port != port.Name || fmt.Sprint(":", port.Number) != settings.Listen {
			t.Errorf("the probe %+v misses %s", p, settings.Listen)
		}
	}
	return settings
}

func wantObjects(t *testing.T, objects map[string]object, want ...string) {
	t.Helper()
	want = append(want, "Service/links-jaunt", "Service/links-jaunt-pods", stable)
	if got := slices.Sorted(maps.Keys(objects)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Fatalf("the objects are %q, want %q", got, want)
	}
}

func TestChartForOnePod(t *testing.T) {
	t.Parallel()
	objects := render(t, leastValues, `settings: {max-connections: 1000000, anonymous: true, domains: [a.example, b.example]}`)
	wantObjects(t, objects)
	s := podSettings(t, objects[stable])
	if s.Database != "" || s.MaxConnections != 1_000_000 || len(s.Domains) != 2 || *objects[stable].Spec.Replicas != 1 {
		t.Errorf("the settings are %+v", s)
	}
}

func TestChartForACluster(t *testing.T) {
	t.Parallel()
	values := []string{clusterValues(t), canaryValues, `metrics: {enabled: true}`}
	output(t, helm(t, "lint --strict", values...))
	objects := render(t, values...)
	wantObjects(t, objects, stable+"-canary", "HorizontalPodAutoscaler/links-jaunt", "PodDisruptionBudget/links-jaunt", "Ingress/links-jaunt")

	most, canary := objects[stable], objects[stable+"-canary"]
	if a, b := podSettings(t, most), podSettings(t, canary); !a.Clustered() || a.AdminKey == "" || a.Database != b.Database || a.LogLevel == b.LogLevel {
		t.Errorf("the settings are %+v, and the canary's %+v", a, b)
	}
	if a, b := most.Spec.Template.Spec.Containers[0].Image, canary.Spec.Template.Spec.Containers[0].Image; a != "jaunt:1.2.3" || b != "jaunt:1.3.0" {
		t.Errorf("the image is %s, and the canary's %s", a, b)
	}
	if service := objects["Service/links-jaunt"]; !service.selects(t, most) || !service.selects(t, canary) || most.selects(t, canary) {
		t.Error("the canary must get visitors, and be counted apart")
	}
	if !objects["PodDisruptionBudget/links-jaunt"].selects(t, most) {
		t.Error("the disruption budget covers no pods")
	}
	if target := objects["HorizontalPodAutoscaler/links-jaunt"].Spec.ScaleTargetRef; target.Kind+"/"+target.Name != stable || most.Spec.Replicas != nil {
		t.Errorf("the autoscaler must alone set the replicas of %s, and has the target %+v", stable, target)
	}
	if rules := objects["Ingress/links-jaunt"].Spec.Rules; len(rules) != 1 || rules[0].Host != "go.example.com" {
		t.Errorf("the ingress has the rules %+v", rules)
	}
}

func TestChartRefuses(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const database, warehouse = "database: {name: a, key: b}", "warehouse: {name: a, key: b}"
	for values, cause := range map[string]string{
		`replicas: 2`:                  "need secrets.database",
		`autoscaling: {enabled: true}`: "need secrets.database",
		canaryValues:                   "need secrets.database",
		`{replicas: 2, secrets: {` + database + `}}`:                    "need secrets.warehouse",
		`{replicas: 2, secrets: {` + database + `, ` + warehouse + `}}`: "need secrets.admin-key",
		`settings: {database: "postgres://a:b@c/d"}`:                    "can hold a secret",
		`settings: {data: /tmp}`:                                        "does not let data be set",
		`settings: {base-url: ""}`:                                      "base-url is required",
		`ingress: {enabled: true}`:                                      "needs settings.trusted-proxies",
		`replicaCount: 2`:                                               "replicaCount",
	} {
		wantRefusal(t, helm(t, "template links", leastValues, values), cause)
	}
}

func TestChartProbesTellDrainingFromDeath(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	jaunt := render(t, leastValues)[stable].Spec.Template.Spec.Containers[0]
	data := t.TempDir()
	cmd := command(nil, builtBinary(t), "serve", "--data", data, "--listen", "127.0.0.1:0", "--drain-time", "1h")
	server, _ := serve(t, cmd, data)
	for _, p := range []probe{jaunt.Startup, jaunt.Liveness, jaunt.Readiness} {
		if !passes(t, server, p) {
			t.Errorf("the probe %+v fails", p)
		}
	}
	check(t, cmd.Process.Signal(syscall.SIGTERM))
	testkit.Until(t, "the pod is not ready", func() bool { return !passes(t, server, jaunt.Readiness) })
	if !passes(t, server, jaunt.Liveness) {
		t.Error("a draining pod counts as dead")
	}
}

func passes(t *testing.T, server *process.Client, p probe) bool {
	t.Helper()
	answer, err := server.Visit(http.MethodGet, strings.TrimPrefix(p.Get.Path, "/"), nil)
	check(t, err)
	return answer.Status == http.StatusOK
}
