// The types of the two ports and of congestion control.
package nic_network_pkg;
  import nic_pkg::*;

  // A bench of one module uses only some of these.
  /* verilator lint_off UNUSEDPARAM */

  localparam int unsigned Ports = nic_options_pkg::HasTwoPorts ? 2 : 1;

  // Of a port's queue, requests and replies may each take about ShareLines, counting those that
  // are still on their way to it. The rest is for packets that were let in just below that limit.
  localparam int unsigned QueueLines = 1024;
  localparam int unsigned ShareLines = 384;
  /* verilator lint_on UNUSEDPARAM */

  typedef logic [$clog2(QueueLines):0] lines_t;

  // ---- Between the core and the logic of its ports

  typedef struct packed {
    logic [47:0] mac;
    logic        sends_pauses;
    logic        obeys_pauses;
    logic [1:0]  crowded;       // a receive buffer of that port is filling up
  } port_control_t;

  // Each field comes from a register.
  typedef struct packed {
    logic   up;
    logic   paused;
    logic   stuck;
    logic   usable;          // up, and not stuck
    lines_t request_lines;   // in its queue
    lines_t reply_lines;
    logic   sent_pause;      // these three are events
    logic   received_pause;
    logic   dropped;
  } port_state_t;

  // ---- Between the link and the two ends of a channel

  // The payload of a packet that is certain to be sent. Most cycles book no lines.
  typedef struct packed {
    via_e       via;
    logic [6:0] lines;
  } booking_t;

  // What the requester must heed.
  typedef struct packed {
    logic [1:0] usable;
    logic [1:0] full;            // of requests
    logic [1:0] overfull;
    logic       crowded;         // a buffer that loopback frames go to is filling up
    logic       notice;          // of congestion,
    channel_t   notice_channel;  // on this channel's way
  } traffic_t;

  typedef enum logic [1:0] {
    MarkedRequest,
    MarkedResponse,
    Notified
  } sign_e;

  // A packet that tells of congestion.
  typedef struct packed {
    sign_e       kind;
    logic [23:0] qp;
    logic [31:0] source_ip;
  } sign_t;

  typedef struct packed {
    logic     port;
    channel_t channel;
  } notification_t;

  // ---- Table entries

  typedef logic [2:0] era_t;

  typedef struct packed {
    logic loopback;
    logic may_move;
    logic home;
    logic port;
    era_t moved_in;
  } path_t;

  typedef struct packed {
    logic                  probing;  // a resend is to break off,
    logic                  behind;   // or has done so,
    logic [WindowBits+1:0] psn;      // before this one
  } backlog_t;

  typedef logic [31:0] digest_t;  // of a peer's address and a queue pair's tag
  typedef logic [12:0] rate_t;  // bytes in a period
  typedef logic signed [15:0] balance_t;  // bytes

  typedef struct packed {
    logic       limited;
    rate_t      rate;
    balance_t   balance;
    logic [5:0] calm;     // periods since the last notice, up to 32
  } pace_t;

endpackage
