package packages

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/testkit"
)

// image is what the Dockerfile says about a container's start.
type image struct {
	variables, args, healthCheck []string
	user, volume                 string
}

func readImage(t *testing.T) image {
	t.Helper()
	text := strings.ReplaceAll(read(t, source(t, "Dockerfile")), "\\\n", "")
	instruction := func(start string) string {
		line := regexp.MustCompile(`(?m)^` + start + ` (.*)$`).FindStringSubmatch(text)
		if line == nil {
			t.Fatalf("the Dockerfile has no %s", start)
		}
		return line[1]
	}
	found := image{variables: strings.Fields(instruction("ENV")), user: instruction("USER"), volume: instruction("VOLUME")}
	check(t, json.Unmarshal([]byte(instruction("CMD")), &found.args))
	check(t, json.Unmarshal([]byte(instruction("HEALTHCHECK .* CMD")), &found.healthCheck))
	return found
}

func TestImageKeepsItsDataInItsVolume(t *testing.T) {
	t.Parallel()
	image := readImage(t)
	if settings := loadSettings(t, image.args, image.variables); settings.Data != image.volume || settings.Listen != ":8080" {
		t.Errorf("it listens on %s with its data in %s, and the volume is %s", settings.Listen, settings.Data, image.volume)
	}
}

func TestImageHealthCheckFollowsTheServer(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	program(t, "curl", "Debian's curl")
	image, data := readImage(t), t.TempDir()
	variables := append(image.variables, "JAUNT_DATA="+data, "JAUNT_LISTEN=127.0.0.1:0", "JAUNT_BASE_URL=https://example.com/go")
	server, stop := serve(t, command(variables, append([]string{builtBinary(t)}, image.args...)...), data)
	address, err := url.Parse(server.URL)
	check(t, err)
	listen := []string{"JAUNT_LISTEN=:" + address.Port()}
	output(t, command(listen, image.healthCheck...))
	stop()
	wantRefusal(t, command(listen, image.healthCheck...), "curl: (7)")
}
