package packages

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/config"
)

type composeService struct {
	Image       string
	Environment map[string]string
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
	Volumes         []struct{ Type, Source, Target string }
	StopGracePeriod string `json:"stop_grace_period"`
}

func composeConfig(t *testing.T, folder string, variables ...string) *exec.Cmd {
	t.Helper()
	cmd := command(nil, program(t, "docker-compose", "conda-forge's docker-compose"),
		"--file", source(t, "deploy/compose/"+folder+"/compose.yaml"), "--env-file", os.DevNull, "config", "--format", "json")
	cmd.Env = append(variables, "HOME="+t.TempDir())
	return cmd
}

// composed returns all services, and the settings of those that run Jaunt.
func composed(t *testing.T, cmd *exec.Cmd) (services map[string]composeService, nodes map[string]config.Settings) {
	t.Helper()
	var project struct{ Services map[string]composeService }
	check(t, json.Unmarshal([]byte(output(t, cmd)), &project))
	image, volumes := readImage(t), map[string]bool{}
	nodes = map[string]config.Settings{}
	for name, service := range project.Services {
		if !strings.HasPrefix(service.Image, "jaunt:") {
			continue
		}
		variables := slices.Clone(image.variables)
		for variable, value := range service.Environment {
			variables = append(variables, variable+"="+value)
		}
		settings := loadSettings(t, image.args, variables)
		nodes[name] = settings
		if v := service.Volumes; len(v) != 1 || v[0].Type != "volume" || v[0].Target != settings.Data || volumes[v[0].Source] {
			t.Fatalf("%s has the volumes %+v, want one of its own at %s", name, v, settings.Data)
		}
		volumes[service.Volumes[0].Source] = true
		if grace, _ := time.ParseDuration(service.StopGracePeriod); grace < settings.DrainTime+2*settings.ShutdownTimeout {
			t.Errorf("%s is killed after %v, before requests and clicks have had their time", name, grace)
		}
	}
	return project.Services, nodes
}

func TestComposeSingle(t *testing.T) {
	t.Parallel()
	services, nodes := composed(t, composeConfig(t, "single", "BASE_URL=https://go.example.com"))
	if len(nodes) != 1 || nodes["jaunt"].BaseURL != "https://go.example.com" {
		t.Errorf("the nodes are %+v", nodes)
	}
	if ports := services["jaunt"].Ports; len(ports) != 1 || ports[0].HostIP != "127.0.0.1" {
		t.Errorf("it believes private addresses, and is published on %+v", ports)
	}
}

func TestComposeCluster(t *testing.T) {
	t.Parallel()
	const key, password = "ADMIN_KEY=a-key-of-twenty-characters", "ENGINE_PASSWORD=0123abcd"
	wantRefusal(t, composeConfig(t, "cluster", key), "put ENGINE_PASSWORD")
	wantRefusal(t, composeConfig(t, "cluster", password), "put ADMIN_KEY")

	services, nodes := composed(t, composeConfig(t, "cluster", key, password))
	if len(nodes) != 3 {
		t.Errorf("there are %d nodes, want 3", len(nodes))
	}
	balancer := read(t, source(t, "deploy/compose/cluster/Caddyfile"))
	for name, settings := range nodes {
		if !settings.Clustered() || !strings.Contains(balancer, " "+name+settings.Listen+" ") {
			t.Errorf("%s is not in the cluster, or not behind the balancer", name)
		}
		for _, variable := range []string{"JAUNT_DATABASE", "JAUNT_WAREHOUSE", "JAUNT_NATS", "JAUNT_REDIS"} {
			address, err := url.Parse(services[name].Environment[variable])
			check(t, err)
			if engine, found := services[address.Hostname()]; !found || len(engine.Ports) > 0 {
				t.Errorf("%s of %s names %q, which is no service or is published", variable, name, address.Hostname())
			}
		}
	}
}
