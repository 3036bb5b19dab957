// What the parts of the collectives application say to each other.
package nic_group_pkg;
  import nic_abi_pkg::*;

  typedef logic [5:0] group_t;
  typedef logic [$clog2(GroupSteps)-1:0] step_number_t;
  typedef logic [GroupElements-1:0][63:0] elements_t;

  // A box has two places, which rounds use by turns. No member can be two rounds ahead of another,
  // so a place has been read before its next message is sent.
  typedef struct packed {
    logic [$clog2(GroupBoxes)-1:0] box;
    logic                          odd;
  } box_place_t;

  typedef struct packed {
    logic [2:0] count;      // of elements
    logic [2:0] reduction;
  } group_operation_t;

  // A message is this, in 8 bytes, and then its elements. Its address is its place, in lines.
  typedef struct packed {
    logic             mismatch;  // the sender has heard of another operation in this round
    group_operation_t operation;
    logic [15:0]      round;
  } message_head_t;

  typedef struct packed {
    elements_t     elements;
    message_head_t head;
  } message_t;

  typedef struct packed {
    logic [63:6] result;
    logic [15:0] domain;
    logic [9:0]  queue_id;
    logic [7:0]  epoch;
  } group_owner_t;

  // One of the 32 cycles that clear a group for its next owner.
  typedef struct packed {
    logic         valid;
    group_t       group;
    step_number_t index;
  } sweep_t;
endpackage
