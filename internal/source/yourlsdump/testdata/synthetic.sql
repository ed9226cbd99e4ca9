-- A synthetic installation of YOURLS, written in the manner of phpMyAdmin. It's also loaded into MariaDB by the tests.

SET SQL_MODE = "NO_AUTO_VALUE_ON_ZERO";
START TRANSACTION;
SET time_zone = "+00:00";

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET NAMES utf8mb4 */;

CREATE TABLE `go_log` (
  `click_id` int(11) NOT NULL,
  `click_time` datetime NOT NULL,
  `shorturl` varchar(100) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `referrer` varchar(200) NOT NULL,
  `user_agent` varchar(255) NOT NULL,
  `ip_address` varchar(41) NOT NULL,
  `country_code` char(2) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

INSERT INTO `go_log` (`click_id`, `click_time`, `shorturl`, `referrer`, `user_agent`, `ip_address`, `country_code`) VALUES
(1, '2024-05-02 10:00:00', 'Ab', 'direct', 'Agent (a; b), \'c\'', '192.0.2.7', 'de'),
(2, '2024-05-03 11:00:00', 'ab', 'https://r.example/?a=1', '', 'hashed', '');

CREATE TABLE `go_options` (
  `option_id` bigint(20) UNSIGNED NOT NULL,
  `option_name` varchar(64) NOT NULL DEFAULT '',
  `option_value` longblob NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

INSERT INTO `go_options` (`option_id`, `option_name`, `option_value`) VALUES
(1, 'decoy', '\');\nINSERT INTO go_url VALUES (\'no\'); -- /*'),
(2, 'bytes', 0x00ff275c);

CREATE TABLE `go_url` (
  `keyword` varchar(100) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL DEFAULT '',
  `url` text NOT NULL,
  `title` text DEFAULT NULL COMMENT 'a, (b',
  `timestamp` timestamp NOT NULL DEFAULT current_timestamp(),
  `ip` varchar(41) NOT NULL,
  `clicks` int(10) UNSIGNED NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;

INSERT INTO `go_url` (`keyword`, `url`, `title`, `timestamp`, `ip`, `clicks`) VALUES
('Ab', 'https://example.com/?a=1;b=(2),c', 'Café ''x'' \"y\" \\ -- /* # */', '2024-05-01 08:30:00', '192.0.2.1', 5),
(0x6162, 'https://example.com/é', NULL, '2024-05-01 09:00:00', '::1', 1);

ALTER TABLE `go_log` ADD PRIMARY KEY (`click_id`), ADD KEY `shorturl` (`shorturl`);
ALTER TABLE `go_url` ADD PRIMARY KEY (`keyword`);
COMMIT;

/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
