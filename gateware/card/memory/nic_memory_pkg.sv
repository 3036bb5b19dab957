// The two ports that card memory adds to the card's edge: an AXI4 master for the board's DRAM or
// HBM, and the second BAR, through which the host loads and stores it.
package nic_memory_pkg;
  import nic_port_pkg::*;

  // A bench of one module uses only some of these.
  /* verilator lint_off UNUSEDPARAM */
  localparam int unsigned MemoryAddressBits = 40;
  localparam int unsigned MemoryIdBits = 5;
  localparam logic [2:0] MemoryBeatSize = 3'd6;  // 64 bytes
  localparam logic [1:0] MemoryIncrementing = 2'b01;
  /* verilator lint_on UNUSEDPARAM */

  typedef logic [MemoryIdBits-1:0] memory_id_t;
  typedef logic [MemoryAddressBits-1:6] memory_line_t;
  typedef logic [MemoryAddressBits-1:12] memory_pages_t;  // a size, in units of 4 KiB

  // ---- AXI4. A burst is of whole lines, and stays inside an aligned 512 bytes. Every write has
  // ID 0. A write's response must mean that any later read sees it, so the board ties AWCACHE and
  // ARCACHE to 0b0010 (normal, not bufferable), and LOCK, PROT and QOS to 0.
  typedef struct packed {
    memory_id_t                   id;
    logic [MemoryAddressBits-1:0] address;
    logic [7:0]                   length;   // beats, less one
    logic [2:0]                   size;
    logic [1:0]                   burst;
  } memory_burst_t;

  typedef struct packed {
    logic        last;
    logic [63:0] strobes;
    line_t       data;
  } memory_write_beat_t;

  typedef struct packed {
    logic       last;
    memory_id_t id;
    logic [1:0] response;
    line_t      data;
  } memory_read_beat_t;

  typedef struct packed {
    logic               aw_valid;
    memory_burst_t      aw;
    logic               w_valid;
    memory_write_beat_t w;
    logic               b_ready;
    logic               ar_valid;
    memory_burst_t      ar;
    logic               r_ready;
  } to_memory_t;

  typedef struct packed {
    logic              aw_ready;
    logic              w_ready;
    logic              b_valid;
    logic [1:0]        b_response;
    logic              ar_ready;
    logic              r_valid;
    memory_read_beat_t r;
  } from_memory_t;

  // ---- The second BAR, whose offsets are those of card memory. An access is to one line, with
  // bytes in the lanes of their addresses. The shell offers the accesses of both BARs in the order
  // of their arrival, each after the one before has been taken. That is all that it takes for a
  // doorbell to follow the stores before it.
  typedef struct packed {
    logic         write;
    memory_line_t line;
    logic [63:0]  strobes;  // of a write
    line_t        data;
  } bar_request_t;

  // A load is answered with its whole line, and there is no ready. The card takes one load at a
  // time, and takes stores meanwhile.
  typedef struct packed {
    logic  error;
    line_t data;
  } bar_answer_t;

  // ---- Inside the card

  // Bursts that have gone towards the memory, and those that it has answered. The counts wrap, and
  // are less than 64 apart.
  typedef struct packed {
    logic [7:0] begun;
    logic [7:0] landed;
    logic       settled;  // the two are equal
  } write_counts_t;

  typedef struct packed {
    logic         for_bar;
    logic [7:0]   tag;
    logic         flush;
    logic         outside;     // of the memory
    logic [2:0]   more_lines;
    memory_line_t line;
  } memory_read_t;
endpackage
