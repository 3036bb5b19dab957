// What the core and the logic of its Ethernet ports tell each other.
package nic_network_pkg;
  // A bench of one module uses only some of these.
  /* verilator lint_off UNUSEDPARAM */

  localparam int unsigned Ports = nic_options_pkg::HasTwoPorts ? 2 : 1;

  // Of a port's queue, requests and replies may each take about ShareLines, counting those that
  // are still on their way to it. The rest is for packets that were let in just below that limit.
  localparam int unsigned QueueLines = 1024;
  localparam int unsigned ShareLines = 384;
  /* verilator lint_on UNUSEDPARAM */

  typedef logic [$clog2(QueueLines):0] lines_t;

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

endpackage
