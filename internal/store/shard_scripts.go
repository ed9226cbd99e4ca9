package store

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/hostlist"
)

// The scripts' quoting relies on these settings.
const scriptStart = "SET NAMES utf8mb4, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"

var (
	plainName = regexp.MustCompile(`^[a-z0-9_]{1,48}$`)
	// Spider keeps hosts, users and passwords in columns of 64 characters, which drop spaces at the end.
	storableText = regexp.MustCompile(`^[ -~]{0,63}[!-~]$`)
)

// login is a database on a server, and its user.
type login struct {
	host, user, password, database string
	port                           uint64
}

// ShardScripts returns the SQL that sets up a Spider node and each of its shards, which are given as URLs. A script may
// run again.
func ShardScripts(nodeURL string, shardURLs []string) (nodeScript string, shardScripts []string, err error) {
	node, err := readLogin(nodeURL)
	if err != nil {
		return "", nil, fmt.Errorf("the Spider node: %w", err)
	}
	if len(shardURLs) == 0 {
		return "", nil, errors.New("name at least one shard")
	}
	logins := []login{node}
	var servers shardServers
	for i, address := range shardURLs {
		shard, err := readLogin(address)
		if err != nil {
			return "", nil, fmt.Errorf("shard %d: %w", i+1, err)
		}
		if shard.host == node.host && shard.port == node.port {
			return "", nil, fmt.Errorf("shard %d is the Spider node, and needs a server of its own", i+1)
		}
		if slices.ContainsFunc(logins[1:], func(l login) bool { return l.host == shard.host }) {
			return "", nil, fmt.Errorf("shard %d: the host %s is named twice, and in a commit Spider tells shards apart by their hosts alone", i+1, shard.host)
		}
		logins, servers = append(logins, shard), append(servers, fmt.Sprintf("%s_%d", node.database, i+1))
	}

	onNode := append(node.setUp(), listShards(servers, logins[1:])...)
	onNode = append(onNode, "GRANT PROCESS ON *.* TO "+node.account(), "GRANT SELECT, DELETE ON mysql.spider_xa TO "+node.account(),
		"GRANT SELECT (data, host, port), DELETE ON mysql.spider_xa_member TO "+node.account())
	for i, shard := range logins[1:] {
		onNode = append(onNode, fmt.Sprintf("CREATE OR REPLACE SERVER `%s` FOREIGN DATA WRAPPER mysql OPTIONS (HOST %s, PORT %d, DATABASE %s, USER %s, PASSWORD %s)",
			servers[i], quoted(shard.host), shard.port, quoted(shard.database), quoted(shard.user), quoted(shard.password)))
		onShard := shard.setUp()
		for _, t := range allTables() {
			if i < len(servers.holding(t.name)) {
				onShard = append(onShard, t.create(mysqlDialect)...)
			}
		}
		shardScripts = append(shardScripts, script(onShard))
	}
	for _, t := range allTables() {
		onNode = append(onNode, servers.spiderTable(t))
	}
	return script(onNode), shardScripts, nil
}

// listShards fails on a database with another number of shards, whose rows would be looked for in the wrong places.
func listShards(servers shardServers, logins []login) []string {
	statements := []string{fmt.Sprintf(`CREATE TABLE IF NOT EXISTS shards (
  number INT PRIMARY KEY, server VARCHAR(64) NOT NULL, host VARBINARY(64) NOT NULL, port INT NOT NULL, total INT NOT NULL,
  CONSTRAINT another_number_of_shards_needs_a_new_database CHECK (total = %d)) ENGINE=InnoDB`, len(servers))}
	rows := make([]string, len(servers))
	for i, server := range servers {
		host, port := quoted(logins[i].host), logins[i].port
		rows[i] = fmt.Sprintf("(%d, %s, %s, %d, %d)", i+1, quoted(server), host, port, len(servers))
		// A shard that has moved takes along the commits that wait for it.
		statements = append(statements, fmt.Sprintf(`UPDATE mysql.spider_xa_member SET host = %s, port = %d
  WHERE (host, port) IN (SELECT host, port FROM shards WHERE number = %d AND total = %d)`, host, port, i+1, len(servers)))
	}
	return append(statements, "REPLACE INTO shards VALUES "+strings.Join(rows, ", "))
}

func allTables() (tables []tableSchema) {
	for _, added := range migrations {
		tables = append(tables, added()...)
	}
	return tables
}

func script(statements []string) string { return strings.Join(statements, ";\n") + ";\n" }

func readLogin(text string) (l login, err error) {
	addresses, err := hostlist.Split(text)
	if err != nil {
		return l, err
	}
	address := addresses[0]
	if len(addresses) > 1 || address.Scheme != "mysql" && address.Scheme != "mariadb" {
		return l, errors.New("give one server, as in mysql://user:password@host/database")
	}
	l = login{host: strings.ToLower(address.Hostname()), user: address.User.Username(), database: strings.TrimPrefix(address.Path, "/")}
	l.password, _ = address.User.Password()
	if l.port, err = strconv.ParseUint(cmp.Or(address.Port(), "3306"), 10, 16); err != nil || l.port == 0 {
		return l, errors.New("the port must be from 1 to 65535")
	}
	if !plainName.MatchString(l.database) {
		return l, errors.New("the database's name must be 1 to 48 small letters, digits and underscores")
	}
	for _, part := range [][2]string{{"host", l.host}, {"user", l.user}, {"password", l.password}} {
		if !storableText.MatchString(part[1]) {
			return l, fmt.Errorf("the %s must be 1 to 64 printable ASCII characters, and not end in a space", part[0])
		}
	}
	return l, nil
}

func (l login) account() string { return quoted(l.user) + "@'%'" }

func (l login) setUp() []string {
	return []string{
		scriptStart,
		"CREATE DATABASE IF NOT EXISTS `" + l.database + "`",
		"USE `" + l.database + "`",
		"CREATE USER IF NOT EXISTS " + l.account() + " IDENTIFIED BY " + quoted(l.password),
		// In a grant, an underscore would match any character.
		"GRANT ALL ON `" + strings.ReplaceAll(l.database, "_", `\_`) + "`.* TO " + l.account(),
	}
}
